{{ config(materialized='view') }}

{# Averaged classes come first, then the lowest F1, with an undefined one last. #}
{% set standing = 'coalesce(round(metrics.f1 * 1e12), 2e12) + case when metrics.is_averaged then 0 else 4e12 end' %}

with sums as (
    select
        metrics.matrix_id,
        avg(metrics.recall) as mean_recall,
        sum(metrics.tp) as hits,
        sum(metrics.support) as total,
        sum(metrics.tp + metrics.fp) as predicted,
        sum(metrics.support * (metrics.tp + metrics.fp)) as chance,
        sum(metrics.support * metrics.support) as true_squares,
        sum((metrics.tp + metrics.fp) * (metrics.tp + metrics.fp)) as predicted_squares,
        min(case when metrics.true_rows > 0 then metrics.true_rows end) as rarest_rows,
        min({{ standing }}) as lowest_standing
    from {{ ref('classwatch', 'kernel_class_metrics') }} as metrics
    where metrics.is_observed
    group by metrics.matrix_id
),

-- Sorting is slow, so only the classes that share the lowest F1 are sorted.
weakest as (
    select
        metrics.matrix_id,
        metrics.class_id,
        metrics.f1,
        metrics.support,
        row_number() over (
            partition by metrics.matrix_id
            order by round(metrics.support * 1e6) desc, {{ by_code_point('classes.label') }} asc
        ) as place
    from {{ ref('classwatch', 'kernel_class_metrics') }} as metrics
    inner join sums on metrics.matrix_id = sums.matrix_id and {{ standing }} = sums.lowest_standing
    inner join {{ lookup('classes') }} as classes on metrics.class_id = classes.class_id
    where metrics.is_observed
),

-- For chance agreement, "no prediction" is one more column of the matrix.
spreads as (
    select
        *,
        hits * total - chance as agreement,
        total * total - true_squares as true_spread,
        total * total - predicted_squares - power(total - predicted, 2) as predicted_spread
    from sums
)

select
    spreads.matrix_id,
    weakest.class_id as weakest_class,
    weakest.f1 as weakest_f1,
    weakest.support as weakest_support,
    {{ ratio('matrices.exact_weight', 'matrices.weight') }} as accuracy,
    case when not matrices.is_multilabel then spreads.mean_recall end as balanced_accuracy,
    case
        -- As in scikit-learn, a side that never varies has no correlation.
        when not matrices.is_multilabel and spreads.total > 0
            then coalesce({{ ratio('spreads.agreement', 'sqrt(abs(true_spread * predicted_spread))') }}, 0)
    end as mcc,
    case
        when not matrices.is_multilabel
            then {{ ratio('spreads.agreement', 'spreads.total * spreads.total - spreads.chance') }}
    end as cohen_kappa,
    coalesce(spreads.rarest_rows, 0) < {{ low_support() }} as is_low_support
from spreads
inner join {{ ref('classwatch', 'kernel_matrices') }} as matrices on spreads.matrix_id = matrices.matrix_id
inner join weakest on spreads.matrix_id = weakest.matrix_id
where matrices.level = 0 and weakest.place = 1
