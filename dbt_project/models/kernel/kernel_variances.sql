-- The delta method. One wrong row is a miss for one class and a false positive for another, so the
-- two move together: that is the covariance term.
{% set errors %}
    (
        select series_id, day_number, true_class, predicted_class, weight_squared
        from {{ ref('classwatch', 'kernel_cells') }}
        where true_class <> predicted_class
    )
{% endset %}

with pairs as (
    {{ window_parts(errors, ['true_class', 'predicted_class'], ['weight_squared']) }}
),

slopes as (
    select * from {{ ref('classwatch', 'kernel_slopes') }}
),

-- Both joins always match. As inner joins they could be reordered into every class by every class.
covariances as (
    select
        {% for average in class_averages() %}
            sum(pairs.weight_squared * missed.{{ average }}_per_fn * chosen.{{ average }}_per_fp) as of_{{ average }},
        {% endfor %}
        pairs.matrix_id
    from pairs
    left join slopes as missed on pairs.matrix_id = missed.matrix_id and pairs.true_class = missed.class_id
    left join slopes as chosen on pairs.matrix_id = chosen.matrix_id and pairs.predicted_class = chosen.class_id
    group by pairs.matrix_id
),

own as (
    select
        {% for average in class_averages() %}
            sum(
                {{ average }}_added_spread
                {% for count in ['tp', 'fp', 'fn'] %}
                    + {{ count }}_squared * {{ average }}_per_{{ count }} * {{ average }}_per_{{ count }}
                {% endfor %}
            ) as {{ average }}_variance,
            sum({{ average }}_bias) as {{ average }}_bias,
        {% endfor %}
        matrix_id
    from slopes
    group by matrix_id
)

select
    {% for average in class_averages() %}
        own.{{ average }}_variance + 2 * coalesce(covariances.of_{{ average }}, 0) as {{ average }}_variance,
        {{ as_double('coalesce(own.' ~ average ~ '_bias, 0)') }} as {{ average }}_bias,
    {% endfor %}
    own.matrix_id
from own
left join covariances on own.matrix_id = covariances.matrix_id
