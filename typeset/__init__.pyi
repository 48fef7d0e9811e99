from .contents import fix_symbols as fix_symbols
from .contents import gather as gather
from .figures import Figure as Figure
from .histograms import law_figure as law_figure
from .package import latex_files as latex_files
from .package import stale as stale
from .package import write_all as write_all
from .report import report_page as report_page
