{{ config(materialized='view') }}

with totals as (
    select
        matrix_id,
        curve,
        sum(observed) as positives,
        sum(weight - observed) as negatives
    from {{ ref('classwatch', 'kernel_calibration') }}
    group by matrix_id, curve
),

counts as (
    select
        curves.matrix_id,
        curves.curve,
        curves.bin as threshold,
        curves.tp,
        curves.fp,
        greatest(totals.positives - curves.tp, 0) as fn,
        greatest(totals.negatives - curves.fp, 0) as tn
    from {{ ref('classwatch', 'kernel_curves') }} as curves
    inner join totals on curves.matrix_id = totals.matrix_id and curves.curve = totals.curve
)

select
    *,
    {{ precision_of('tp', 'fp') }} as precision,
    {{ recall_of('tp', 'fn') }} as recall,
    {{ f1_of('tp', 'fp', 'fn') }} as f1,
    {{ ratio('fp', 'fp + tn') }} as false_positive_rate,
    {{ ratio('tp + fp', 'tp + fp + fn + tn') }} as flagged_share
from counts
