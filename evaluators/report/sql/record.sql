select model_name, day, days_ahead, f1, f1_lower, f1_upper, labeled_f1, is_held
from fct_estimate_record
inner join dim_models using (model_name)
where average = primary_average and estimate_day is not null
order by model_name, day
