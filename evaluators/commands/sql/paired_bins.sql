-- The labelled rows that both versions scored, by class, outcome and each version's bin.
with paired as (
    select
        slots.class_id,
        bool_or(is_true) as is_true,
        max(weight) as weight,
        max(case when model_version = {{ versions[0] }} then score end) as a,
        max(case when model_version = {{ versions[1] }} then score end) as b
    from ({{ rows }}) as scored
    inner join score_slots as slots on scored.model_name = slots.model_name and scored.place = slots.place
    where score_fault is null and prediction_id is not null and model_version in ({{ versions | join(', ') }})
    group by day, prediction_id, slots.class_id
    having count(*) = 2 and count(is_true) > 0
)

select
    class_id,
    is_true,
    {% for side in 'ab' %}
        {{ side }}_bin,
        sum(weight * ({{ side }} - {{ side }}_bin)) as {{ side }}_offset_sum,
        sum(weight * ({{ side }} - {{ side }}_bin) * ({{ side }} - {{ side }}_bin)) as {{ side }}_offset_squares,
    {% endfor %}
    sum(weight) as weight,
    sum(weight * weight) as weight_squared
from ({{ binned('(' ~ binned('paired', 'a', 'a_bin') ~ ')', 'b', 'b_bin') }}) as binned
group by class_id, is_true, a_bin, b_bin
