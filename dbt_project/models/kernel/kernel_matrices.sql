with windows as (
    select * from {{ lookup('windows') }}
),

window_days as (
    select distinct
        windows.model_name,
        windows.period_days,
        windows.day_number as end_day,
        windows.day_number - offsets.number as day_number
    from windows
    inner join {{ numbers(28) }} as offsets on windows.period_days > offsets.number
),

totals as (
    select
        daily.series_id,
        window_days.end_day,
        window_days.period_days,
        {% for name in total_names() %}
            sum(daily.{{ name }}) as {{ name }},
        {% endfor %}
        cast(sum(daily.row_count) as bigint) as row_count,
        cast(sum(daily.unlabeled_rows) as bigint) as unlabeled_rows
    from {{ ref('classwatch', 'row_totals') }} as daily
    inner join window_days
        on daily.model_name = window_days.model_name and daily.day_number = window_days.day_number
    group by daily.series_id, window_days.end_day, window_days.period_days
)

select
    {{ matrix_id('series.series_id', 'totals.end_day', 'totals.period_days') }} as matrix_id,
    {{ matrix_id('series.flat_series_id', 'totals.end_day', 'totals.period_days') }} as flat_matrix_id,
    series.series_id,
    series.level,
    series.model_name,
    series.model_version,
    series.segment_name,
    series.segment_value,
    windows.period,
    windows.period_end,
    windows.period_days,
    windows.day_number,
    windows.class_list_id,
    windows.class_set,
    windows.zero_division,
    windows.business_basis,
    windows.primary_average,
    windows.discovered_weight,
    windows.is_multilabel,
    windows.positive_class,
    windows.labels_weigh,
    {% for name in total_names() %}
        totals.{{ name }},
    {% endfor %}
    totals.row_count,
    totals.unlabeled_rows,
    series.model_version = '*' and series.segment_name = '*' as is_pooled
from totals
inner join {{ lookup('series') }} as series on totals.series_id = series.flat_series_id
inner join windows
    on
        series.model_name = windows.model_name
        and totals.end_day = windows.day_number
        and totals.period_days = windows.period_days
where
    series.level <= windows.depth
    and coalesce(windows.model_version, series.model_version) = series.model_version
