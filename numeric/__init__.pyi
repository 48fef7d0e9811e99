from .compiled import compile_formula as compile_formula
from .compiled import number as number
from .form import NumericForm as NumericForm
from .form import numeric_form as numeric_form
from .runs import cluster as cluster
from .runs import simulate as simulate
from .sampling import Sampler as Sampler
