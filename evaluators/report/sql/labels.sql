-- Every class that the page names, with the number by which its large tables do.
select model_name, label, row_number() over (partition by model_name order by label) - 1 as class
from (
    select model_name, label from dim_classes
    union
    select model_name, label from report_views inner join fct_class_metrics using ({{ slice_key }})
    union
    select model_name, label from report_views inner join fct_class_distribution using ({{ slice_key }})
)
order by model_name, label
