select model_name, model_version, min(period_end) as first_day, max(period_end) as last_day
from fct_scorecard
where period = 'day' and segment_name = '*' and model_version <> '*'
group by model_name, model_version
qualify row_number() over (partition by model_name order by first_day desc, model_version) <= 20
order by first_day, model_version
