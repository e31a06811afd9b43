from . import datasets as datasets
from .claims import check_claims as check_claims
from .estimators.anchors import AnchorPropagation as AnchorPropagation
from .estimators.co_training import CoTraining as CoTraining
from .estimators.entropy import EntropyMinimization as EntropyMinimization
from .estimators.label_propagation import LabelPropagation as LabelPropagation
from .estimators.label_spreading import LabelSpreading as LabelSpreading
from .estimators.mixture import MixtureEM as MixtureEM
from .estimators.poisson import PoissonLearning as PoissonLearning
from .estimators.pseudo_label import PseudoLabelNetwork as PseudoLabelNetwork
from .estimators.self_training import SelfTraining as SelfTraining
from .estimators.tsvm import TransductiveSVM as TransductiveSVM
from .evaluation.auto import AutoClassifier as AutoClassifier
from .evaluation.budget import rows_to_label as rows_to_label
from .evaluation.comparison import compare as compare
from .inputs.splitting import LabeledKFold as LabeledKFold
from .inputs.splitting import labeled_scorer as labeled_scorer

__version__: str
