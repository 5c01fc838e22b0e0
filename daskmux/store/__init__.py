"""The format of a store, and the only code that reads or writes one.

A store trusts nothing that it finds. Its log says which job holds it, that job's manifest says
what belongs in it, and each chunk is stamped with the task that wrote it.
"""
