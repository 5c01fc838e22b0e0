"""What the tests of stores share."""


class Killed(BaseException):
    """Stands for the end of a process."""


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
