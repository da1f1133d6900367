-- About 150 points of each curve, evenly spaced along it, and the one with the best F1.
with points as (
    select view_id, thresholds.*
    from ({% include 'drawn_curves.sql' %})
    inner join fct_thresholds as thresholds using ({{ slice_key }}, label)
    qualify
        row_number() over (
            partition by view_id, label, floor(50 * (recall + coalesce(false_positive_rate, 0) + least(abs(threshold), 1)))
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
