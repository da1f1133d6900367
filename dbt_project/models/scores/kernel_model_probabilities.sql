{{ config(materialized='view') }}

-- The model's ranking is its positive class's, or else the mean over the classes that have both outcomes.
with classes as (
    select
        classes.*,
        matrices.is_multilabel,
        classes.curve >= 0 and classes.row_count is not null as is_scored,
        classes.curve = matrices.positive_class as is_positive,
        classes.roc_auc is not null and coalesce(classes.curve = matrices.positive_class, true) as is_averaged
    from {{ ref('classwatch', 'kernel_class_probabilities') }} as classes
    inner join {{ ref('classwatch', 'kernel_matrices') }} as matrices on classes.matrix_id = matrices.matrix_id
),

sums as (
    select
        matrix_id,
        bool_or(is_multilabel) as is_multilabel,
        count(case when is_scored then 1 end) as scored,
        nullif(count(case when is_averaged then 1 end), 0) as averaged,
        coalesce(max(row_count), sum(top_rows)) as row_count,
        {% for name in ['roc_auc', 'average_precision'] %}
            avg(case when is_averaged then {{ name }} end) as {{ name }},
            {{ weighted_mean('(case when roc_auc is not null then ' ~ name ~ ' end)', 'support') }}
                as weighted_{{ name }},
        {% endfor %}
        {% for side in ['positive', 'negative'] %}
            sum(case when is_averaged then {{ side }}_variance end) as {{ side }}_variance,
            sum(case when is_averaged then 1 / {{ side }}_rows end) as {{ side }}_spread,
        {% endfor %}
        {% for name in ['log_loss', 'brier', 'ece'] %}
            avg(case when is_scored then {{ name }} end) as mean_{{ name }},
        {% endfor %}
        {% for name in ['positive_loss', 'squared_error', 'support'] %}
            sum(case when is_scored then {{ name }} end) as {{ name }},
        {% endfor %}
        max(case when is_scored then weight end) as weight,
        max(case when is_positive then ece end) as positive_ece,
        max(case when curve = -1 then ece end) as confidence_ece,
        max(top_k) as top_k,
        {{ ratio('sum(top_hits)', 'sum(top_weight)') }} as top_k_accuracy,
        avg({{ ratio('top_hits', 'top_weight') }}) as macro_top_k_accuracy
    from classes
    group by matrix_id
)

select
    *,
    -- Rows of a class that the model gives no probability leave these two undefined.
    case
        when is_multilabel or scored = 1 then mean_log_loss
        when support > weight * (1 - 1e-12) then positive_loss / weight
    end as log_loss,
    case
        when is_multilabel or scored = 1 then mean_brier
        when support > weight * (1 - 1e-12) then squared_error / weight / case when scored = 2 then 2 else 1 end
    end as brier,
    coalesce(positive_ece, confidence_ece, mean_ece) as ece,
    -- A row is a positive of one class and a negative of the others, so the two parts move together.
    (
        positive_variance + negative_variance
        + case when is_multilabel or averaged = 1 then 0 when averaged = 2 then 2 else 1.5 end
        * sqrt(positive_variance * negative_variance)
    ) / (averaged * averaged) as variance,
    averaged * averaged / positive_spread as positive_rows,
    averaged * averaged / negative_spread as negative_rows
from sums
