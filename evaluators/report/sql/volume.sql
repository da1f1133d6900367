select model_name, day, rows_evaluated, rows_unlabeled, rows_duplicate, rows_rejected
from fct_volume
inner join dim_models using (model_name)
where day > last_day - 90
order by day
