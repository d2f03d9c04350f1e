"""The answers. Each lesson's answer cells are generated from these modules."""

from qpole.recipes import BEST
from qpole.reference.agent import *
from qpole.reference.cartpole import *
from qpole.reference.debugging import *
from qpole.reference.discretize import *
from qpole.reference.dqn import *
from qpole.reference.dyna import *
from qpole.reference.environment import *
from qpole.reference.evaluation import *
from qpole.reference.exploration import *
from qpole.reference.options import *
from qpole.reference.planning import *
from qpole.reference.prediction import *
from qpole.reference.q_update import *
from qpole.reference.tiles import *
from qpole.reference.variants import *

my_recipe = BEST
