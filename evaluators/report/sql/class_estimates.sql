-- The weakest, each beside its last exact score.
select
    view_id, own.label, own.precision, own.recall, own.f1, own.f1_lower, own.f1_upper, own.tp + own.fn as support,
    exact.f1 as exact_f1,
    count(*) over (partition by view_id) as total
from (select * rename (period_end as shown_end) from report_views)
inner join dim_models using (model_name)
inner join fct_class_estimates as own using (model_name, model_version, segment_name, segment_value, period)
left join (select * rename (period_end as shown_end) from fct_class_metrics semi join report_views using ({{ slice_key }})) as exact
    using (model_name, model_version, segment_name, segment_value, period, shown_end, label)
where own.period_end = estimate_day and basis <> 'labels' and doubt is null
qualify row_number() over (partition by view_id order by round(own.f1, 12), own.label) <= 100
order by view_id, round(own.f1, 12), own.label
