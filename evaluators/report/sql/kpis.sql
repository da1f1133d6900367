select *, count(*) over (partition by model_name) as total
from fct_kpi_correlations
qualify row_number() over (partition by model_name order by is_linked desc, abs(correlation) desc, kpi, metric) <= 20
order by is_linked desc, abs(correlation) desc, kpi, metric
