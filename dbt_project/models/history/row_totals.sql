{{ replaces('changed_days') }}

with flat_series as (
    select distinct
        series_id,
        is_multilabel,
        counts_in_volume
    from {{ lookup('slices') }}
    where level = 0
),

totals as (
    select
        cells.model_name,
        cells.day,
        cells.day_number,
        cells.series_id,
        {% for name in set_total_names() %}
            {{ as_double('null') }} as {{ name }},
        {% endfor %}
        sum(case when cells.is_labeled then cells.row_count else 0 end) as row_count,
        sum(case when cells.is_labeled then 0 else cells.row_count end) as unlabeled_rows,
        sum(case when cells.is_labeled then cells.weight else 0 end) as weight,
        sum(case when cells.is_labeled then cells.weight_squared else 0 end) as weight_squared,
        sum(case when cells.true_class = cells.predicted_class then cells.weight else 0 end) as exact_weight
    from {{ ref('classwatch', 'cells') }} as cells
    inner join {{ lookup('changed_days') }} as days
        on cells.model_name = days.model_name and cells.day = days.day and days.slot = '*'
    inner join flat_series on cells.series_id = flat_series.series_id and not flat_series.is_multilabel
    group by cells.model_name, cells.day, cells.day_number, cells.series_id

    {% if holds('multilabel') %}
        union all
        select
            model_name,
            day,
            day_number,
            series_id,
            {% for metric in ['precision', 'recall', 'f1'] %}
                coalesce(sum(weight * {{ metric }}), 0) as {{ metric }}_sum,
                sum(case when {{ metric }} is null then 0 else weight end) as {{ metric }}_weight,
            {% endfor %}
            {% for power in range(3) %}
                coalesce(sum(weight_squared * power(f1, {{ power }})), 0) as f1_moment_{{ power }},
            {% endfor %}
            sum(weight_squared * tp * tp) as hits_squared,
            sum(weight_squared * tp * (fp + fn)) as hits_by_errors,
            sum(weight_squared * (fp + fn) * (fp + fn)) as errors_squared,
            sum(case when is_labeled then row_count else 0 end) as row_count,
            sum(case when is_labeled then 0 else row_count end) as unlabeled_rows,
            sum(weight) as weight,
            sum(weight_squared) as weight_squared,
            sum(case when fp + fn = 0 then weight else 0 end) as exact_weight
        from {{ ref('classwatch', 'set_outcomes') }}
        group by model_name, day, day_number, series_id
    {% endif %}
)

select
    totals.model_name,
    totals.day,
    totals.day_number,
    totals.series_id,
    flat_series.counts_in_volume,
    {% for name in total_names() %}
        totals.{{ name }},
    {% endfor %}
    cast(totals.row_count as bigint) as row_count,
    cast(totals.unlabeled_rows as bigint) as unlabeled_rows
from totals
inner join flat_series on totals.series_id = flat_series.series_id
