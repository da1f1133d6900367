{{ config(materialized='view') }}

with ranked as (
    select
        metrics.*,
        row_number() over (
            partition by metrics.matrix_id
            order by
                metrics.is_averaged desc,
                round(metrics.f1 * 1e12) asc nulls last,
                round(metrics.support * 1e6) desc,
                {{ by_code_point('classes.label') }} asc
        ) as weakness
    from {{ ref('kernel_class_metrics') }} as metrics
    inner join {{ source('evaluator', 'classes') }} as classes on metrics.class_id = classes.class_id
    where metrics.is_observed
),

sums as (
    select
        matrix_id,
        avg(recall) as mean_recall,
        sum(tp) as hits,
        sum(support) as total,
        sum(tp + fp) as predicted,
        sum(support * (tp + fp)) as chance,
        sum(support * support) as true_squares,
        sum((tp + fp) * (tp + fp)) as predicted_squares,
        min(case when true_rows > 0 then true_rows end) as rarest_rows,
        max(case when weakness = 1 then class_id end) as weakest_class,
        max(case when weakness = 1 then f1 end) as weakest_f1,
        max(case when weakness = 1 then support end) as weakest_support
    from ranked
    group by matrix_id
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
    spreads.weakest_class,
    spreads.weakest_f1,
    spreads.weakest_support,
    {{ ratio('matrices.exact_weight', 'matrices.weight') }} as accuracy,
    case when not matrices.is_multilabel then spreads.mean_recall end as balanced_accuracy,
    case
        when not matrices.is_multilabel
            then {{ ratio('spreads.agreement', 'sqrt(abs(spreads.true_spread * spreads.predicted_spread))') }}
    end as mcc,
    case
        when not matrices.is_multilabel
            then {{ ratio('spreads.agreement', 'spreads.total * spreads.total - spreads.chance') }}
    end as cohen_kappa,
    coalesce(spreads.rarest_rows, 0) < {{ low_support() }} as is_low_support
from spreads
inner join {{ ref('kernel_matrices') }} as matrices on spreads.matrix_id = matrices.matrix_id
where matrices.level = 0
