with overlap as (
    select *, len(list_filter(truth, lambda class: list_contains(prediction, class))) as tp
    from ({% include 'multilabel_pairs' %})
    where level = 0
),

-- A row's scores depend only on these three counts.
outcomes as (
    select
        day,
        series_id,
        is_labeled,
        tp,
        len(prediction) - tp as fp,
        len(truth) - tp as fn,
        sum(row_count) as row_count,
        sum(weight * is_labeled::int) as weight,
        sum(weight_squared * is_labeled::int) as weight_squared
    from overlap
    group by all
),

scored as (
    select
        *,
        {{ precision_of('tp', 'fp') }} as precision,
        {{ recall_of('tp', 'fn') }} as recall,
        {{ f1_of('tp', 'fp', 'fn') }} as f1
    from outcomes
)

select
    day,
    series_id,
    {% for metric in ['precision', 'recall', 'f1'] %}
        coalesce(sum(weight * {{ metric }}), 0) as {{ metric }}_sum,
        coalesce(sum(weight) filter ({{ metric }} is not null), 0) as {{ metric }}_weight,
    {% endfor %}
    {% for power in range(3) %}
        coalesce(sum(weight_squared * power(f1, {{ power }})), 0) as f1_moment_{{ power }},
    {% endfor %}
    sum(weight_squared * tp * tp) as hits_squared,
    sum(weight_squared * tp * (fp + fn)) as hits_by_errors,
    sum(weight_squared * (fp + fn) * (fp + fn)) as errors_squared,
    coalesce(sum(weight) filter (fp + fn = 0), 0) as exact_weight,
    coalesce(sum(row_count) filter (is_labeled), 0) as row_count,
    coalesce(sum(row_count) filter (not is_labeled), 0) as unlabeled_rows,
    sum(weight) as weight,
    sum(weight_squared) as weight_squared
from scored
group by all
