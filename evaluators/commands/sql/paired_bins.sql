-- The labelled rows that both versions scored, by class, outcome and each version's bin.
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
from (
    select *, {{ score_bin('a') }} as a_bin, {{ score_bin('b') }} as b_bin
    from (
        select
            class_id,
            bool_or(is_true) as is_true,
            max(weight) as weight,
            max(case when model_version = {{ versions[0] }} then score end) as a,
            max(case when model_version = {{ versions[1] }} then score end) as b
        from ({{ rows }}) as scored
        where kind in ('score', 'probabilities') and prediction_id is not null and model_version in ({{ versions | join(', ') }})
        group by day, prediction_id, class_id
        having count(*) = 2 and count(is_true) > 0
    ) as paired
) as binned
group by class_id, is_true, a_bin, b_bin
