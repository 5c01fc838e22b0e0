from . import plot as plot
from .analyses.compare import compare as compare
from .analyses.correlation import correlation as correlation
from .analyses.cut import cut as cut
from .analyses.embed import embed as embed
from .analyses.ensemble import Reshuffled as Reshuffled
from .analyses.entropy import entropy as entropy
from .analyses.exhaustive import exhaustive as exhaustive
from .analyses.model import GeometricModel as GeometricModel
from .analyses.reduce import reduce as reduce
from .analyses.registry import summarize as summarize
from .analyses.replay import replay as replay
from .analyses.reshuffle import reshuffle_test as reshuffle_test
from .analyses.robustness import robustness as robustness
from .analyses.stability import stability as stability
from .analyses.synthetic import planted_multiplex as planted_multiplex
from .analyses.synthetic import rewired_multiplex as rewired_multiplex
from .errors import InputError as InputError
from .errors import JobError as JobError
from .io.reading import read as read
from .io.writing import write as write
from .jobs import Job as Job
from .jobs import open as open
from .jobs import submit as submit
from .network import Multiplex as Multiplex
from .runtime.cluster import connect as connect

__version__: str
