-- About 150 points of each curve, and the one with the best F1. A point is left out only if one that is kept
-- is within 0.02 of it on every axis.
with scaled as (
    select
        view_id,
        thresholds.*,
        threshold / greatest(max(abs(threshold)) over (partition by view_id, label), 1) as scaled_threshold
    from ({% include 'drawn_curves.sql' %})
    inner join fct_thresholds as thresholds using ({{ slice_key }}, label)
),

points as (
    select * from scaled
    qualify
        row_number() over (
            partition by
                view_id, label
                {% for axis in ['precision', 'recall', 'false_positive_rate', 'scaled_threshold'] %}
                    , floor(50 * {{ axis }})
                {% endfor %}
            order by threshold
        ) = 1
        or row_number() over (partition by view_id, label order by round(f1, 12) desc, threshold desc) = 1
)

select
    view_id,
    label,
    {% for name in ['precision', 'recall', 'f1', 'false_positive_rate', 'flagged_share'] %}
        list(round({{ name }}, 5) order by threshold desc) as {{ name }},
    {% endfor %}
    list(threshold order by threshold desc) as threshold
from points
group by view_id, label
order by view_id, label
