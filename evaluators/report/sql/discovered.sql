select * replace (from_json(example_ids, '["varchar"]') as example_ids)
from fct_discovered_classes
qualify row_number() over (partition by model_name order by closed_on is null desc, discovered_on desc, label) <= 10
order by closed_on is null desc, discovered_on desc, label
