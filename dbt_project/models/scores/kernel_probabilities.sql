{% set shared = 'matrix_id, roc_auc, average_precision, log_loss, brier, ece, top_k, positive_rows, negative_rows' %}

with figures as (
    select
        {{ shared }},
        curve,
        coalesce(row_count, top_rows) as row_count,
        support,
        positive_variance + negative_variance as variance,
        {{ ratio('top_hits', 'top_weight') }} as top_k_accuracy,
        {{ as_double('null') }} as macro_top_k_accuracy,
        {{ as_double('null') }} as weighted_roc_auc,
        {{ as_double('null') }} as weighted_average_precision
    from {{ ref('classwatch', 'kernel_class_probabilities') }}
    where curve >= 0
    union all
    select
        {{ shared }},
        -1 as curve,
        row_count,
        support,
        variance,
        top_k_accuracy,
        macro_top_k_accuracy,
        weighted_roc_auc,
        weighted_average_precision
    from {{ ref('classwatch', 'kernel_model_probabilities') }}
),

sized as (
    select
        *,
        1 / (1 / positive_rows + 1 / negative_rows) as nominal_rows
    from figures
),

spread as (
    select
        *,
        {{ rows_for_variance('roc_auc', 'variance', '(3 * nominal_rows)') }} as effective_rows
    from sized
)

select
    *,
    {% for bound, sign in {'lower': '-', 'upper': '+'}.items() %}
        {{ wilson('roc_auc', 'effective_rows', sign) }} as roc_auc_{{ bound }},
        {{ wilson('average_precision', 'positive_rows', sign) }} as average_precision_{{ bound }},
    {% endfor %}
    positive_rows < {{ low_support() }} as is_low_support
from spread
