-- The delta method. One wrong row is a miss for one class and a false positive for another, so the
-- two move together: that is the covariance term.
{% set errors %}
    (
        select series_id, day_number, true_class, predicted_class, weight_squared
        from {{ ref('kernel_cells') }}
        where true_class <> predicted_class
    )
{% endset %}

with pairs as (
    {{ pool_windows(errors, ['true_class', 'predicted_class'], ['weight_squared']) }}
),

covariances as (
    select
        pairs.matrix_id,
        {% for average in class_averages() %}
            sum(pairs.weight_squared * missed.{{ average }}_per_fn * chosen.{{ average }}_per_fp)
                as {{ average }}_term{{ ',' if not loop.last }}
        {% endfor %}
    from pairs
    inner join {{ ref('kernel_slopes') }} as missed
        on pairs.matrix_id = missed.matrix_id and pairs.true_class = missed.class_id
    inner join {{ ref('kernel_slopes') }} as chosen
        on pairs.matrix_id = chosen.matrix_id and pairs.predicted_class = chosen.class_id
    group by pairs.matrix_id
),

variances as (
    select
        matrix_id,
        {% for average in class_averages() %}
            sum({{ average }}_variance) as {{ average }}_term{{ ',' if not loop.last }}
        {% endfor %}
    from {{ ref('kernel_slopes') }}
    group by matrix_id
)

select
    variances.matrix_id,
    {% for average in class_averages() %}
        variances.{{ average }}_term + 2 * coalesce(covariances.{{ average }}_term, 0)
            as {{ average }}_variance{{ ',' if not loop.last }}
    {% endfor %}
from variances
left join covariances on variances.matrix_id = covariances.matrix_id
