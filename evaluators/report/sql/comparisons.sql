-- Each challenger's verdict, and up to 20 of the classes in which it differs, the worst first.
select *, count(*) filter (label <> '*') over (partition by model_name, model_version) as total
from fct_version_comparisons
qualify row_number() over (partition by model_name, model_version order by label <> '*', difference, label) <= 21
order by model_version, label <> '*', difference, label
