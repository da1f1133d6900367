-- Up to 1,000 versions and segments of a model, whether or not the switches have room for them.
with windows as (
    select slices.*, period
    from report_slices as slices
    inner join (select distinct model_name, period from report_views) using (model_name)
    where slice_rank between 2 and 1001
)

select
    model_name, model_version, segment_name, segment_value, period, period_end, rows_evaluated, label_coverage,
    weakest_class,
    {% for name in ['weakest_f1', 'accuracy', 'f1', 'f1_lower', 'f1_upper'] %}{{ shown(name) }} as {{ name }},{% endfor %}
    {{ shown('primary_f1_change') }} as change,
    row_number() over (order by round(primary_f1, 12) nulls last, slice_rank) as place
from windows
inner join fct_scorecard using ({{ slice_key }})
left join (select average as primary_average, * exclude (is_low_support) from fct_metric_averages)
    using ({{ slice_key }}, primary_average)
