select * replace (from_json(coalesce(details, '{}'), '"map(varchar, varchar)"') as details)
from fct_review_queue
order by model_name, position
