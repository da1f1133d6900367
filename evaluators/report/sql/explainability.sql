-- The 20 weakest classes of the whole model.
select
    * replace (from_json(top_features, '["varchar"]') as top_features),
    count(*) over (partition by model_name) as total
from fct_class_explainability
where model_version = '*'
qualify row_number() over (partition by model_name order by weakness_rank, label) <= 20
order by weakness_rank, label
