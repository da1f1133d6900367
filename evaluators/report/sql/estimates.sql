select
    view_id, average, own.period_end, precision, recall, f1, f1_lower, f1_upper, label_coverage, basis, tested_days, doubt
from (select * exclude (period_end) from report_views)
inner join dim_models using (model_name)
inner join fct_estimates as own using (model_name, model_version, segment_name, segment_value, period)
where own.period_end = estimate_day and basis <> 'labels'
order by view_id, average <> primary_average, list_position({{ average_order }}, average)
