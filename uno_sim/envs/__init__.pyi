from .actions import ACTION_NAMES as ACTION_NAMES
from .aec import UnoAECEnv as UnoAECEnv
from .observations import FEATURES as FEATURES
from .observations import OBSERVATION_VERSION as OBSERVATION_VERSION
from .policy import Policy as Policy
from .single import UnoEnv as UnoEnv
from .vector import UnoVectorEnv as UnoVectorEnv
