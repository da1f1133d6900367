-- The last year's incidents and any still open, the open and severe first.
select incidents.*
from fct_incidents as incidents
inner join dim_models using (model_name)
where closed_on is null or closed_on > last_day - 366
qualify row_number() over (partition by model_name order by closed_on is null desc, opened_on desc) <= 50
order by closed_on is null desc, closed_on desc, list_position(['critical', 'warning'], severity) nulls last, opened_on desc
