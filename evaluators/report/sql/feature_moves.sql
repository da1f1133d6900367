-- Features whose share of a class's attribution moved by five points or more, the current versions first.
select *, count(*) over (partition by model_name) as total
from fct_class_features
where abs(share_change) >= 0.05
qualify row_number() over (
    partition by model_name order by period_end desc, weakness_rank, model_version, share_change, feature
) <= 20
order by period_end desc, weakness_rank, model_version, share_change, feature
