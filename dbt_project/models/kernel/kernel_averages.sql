with matrices as (
    select * from {{ ref('classwatch', 'kernel_matrices') }}
),

-- The labels of one multi-label row succeed and fail together. Micro F1's variance is known both
-- row by row and label by label, and their ratio corrects the other averages too.
clustering as (
    select
        micro.matrix_id,
        {{ ratio(
            '4 * power(1 - micro.f1, 2) * matrices.hits_squared + power(micro.f1, 2) * matrices.errors_squared'
            ~ ' - 4 * micro.f1 * (1 - micro.f1) * matrices.hits_by_errors',
            '4 * power(1 - micro.f1, 2) * micro.tp_squared + power(micro.f1, 2) * micro.errors_squared'
        ) }} as design_effect
    from {{ ref('classwatch', 'kernel_scores') }} as micro
    inner join matrices on micro.matrix_id = matrices.matrix_id
    where micro.average = 'micro' and matrices.is_multilabel
),

of_classes as (
    select
        scores.matrix_id,
        scores.average,
        scores.precision,
        scores.recall,
        scores.f1,
        scores.class_count,
        scores.rarest_rows,
        scores.nominal_rows,
        {{ by_average('scores.average', 'variances.*_bias') }} as bias,
        {{ 'coalesce(clustering.design_effect, 1)' if holds('multilabel') else 1 }}
        * {{ by_average('scores.average', 'variances.*_variance') }} as variance
    from {{ ref('classwatch', 'kernel_scores') }} as scores
    inner join {{ ref('classwatch', 'kernel_variances') }} as variances on scores.matrix_id = variances.matrix_id
    {% if holds('multilabel') %}
        inner join matrices on scores.matrix_id = matrices.matrix_id
        left join clustering on matrices.flat_matrix_id = clustering.matrix_id
    {% endif %}
),

row_means as (
    select
        *,
        {% for metric in ['precision', 'recall', 'f1'] %}
            coalesce(
                {{ ratio(metric ~ '_sum + zero_division * (weight - ' ~ metric ~ '_weight)', 'weight') }},
                {{ ratio(metric ~ '_sum', metric ~ '_weight') }}
            ) as {{ metric }},
        {% endfor %}
        case when zero_division is null then f1_weight else weight end as divisor
    from matrices
    where is_multilabel and level = 0 and row_count > 0
),

of_rows as (
    select
        matrix_id,
        'samples' as average,
        precision,
        recall,
        f1,
        cast(null as bigint) as class_count,
        row_count as rarest_rows,
        {{ ratio('weight * weight', 'weight_squared') }} as nominal_rows,
        {{ as_double(0) }} as bias,
        {{ ratio(
            'f1_moment_2 - 2 * f1 * f1_moment_1 + f1 * f1 * f1_moment_0'
            ~ ' + coalesce(power(zero_division - f1, 2) * (weight_squared - f1_moment_0), 0)',
            'divisor * divisor'
        ) }} as variance
    from row_means
),

sized as (
    select
        *,
        {{ rows_for_variance('f1', 'variance', 'nominal_rows') }} as effective_rows,
        case when f1 - bias > 1 then 1 else f1 - bias end as centre
    from (
        select * from of_classes
        {% if holds('multilabel') %}
            union all
            select * from of_rows
        {% endif %}
    ) as averages
),

bounded as (
    select
        *,
        {{ wilson('centre', 'effective_rows', '-') }} as lower_bound,
        {{ wilson('centre', 'effective_rows', '+') }} as upper_bound
    from sized
)

select
    matrix_id,
    average,
    precision,
    recall,
    f1,
    case when f1 < lower_bound then f1 else lower_bound end as f1_lower,
    case when f1 > upper_bound then f1 else upper_bound end as f1_upper,
    class_count,
    coalesce(rarest_rows, 0) < {{ low_support() }} as is_low_support
from bounded
