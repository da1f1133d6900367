with calibrated as (
    select
        matrix_id,
        curve,
        sum(row_count) as row_count,
        sum(observed) as support,
        -- Where some score is no probability, these figures are left null.
        case when min(tenth) > 0 then nullif(sum(weight), 0) end as weight,
        sum(positive_loss) as positive_loss,
        sum(log_loss) as loss,
        sum(squared_error) as squared_error,
        sum(abs(observed - expected)) as miscalibration
    from {{ ref('classwatch', 'kernel_calibration') }}
    group by matrix_id, curve
),

ranked as (
    {{ window_parts(
        "(select *, case when is_true then weight else 0 end as hits from "
        ~ ref('classwatch', 'kernel_score_cells') ~ " where kind = 'top_k')",
        ['class_id', 'bin'], ['hits', 'weight', 'row_count']
    ) }}
),

tops as (
    select
        matrix_id,
        class_id as curve,
        cast(max(bin) as integer) as top_k,
        sum(hits) as hits,
        sum(weight) as weight,
        sum(row_count) as row_count
    from ranked
    group by matrix_id, class_id
)

select
    coalesce(calibrated.matrix_id, tops.matrix_id) as matrix_id,
    coalesce(calibrated.curve, tops.curve) as curve,
    calibrated.row_count,
    coalesce(calibrated.support, tops.weight) as support,
    calibrated.weight,
    calibrated.positive_loss,
    calibrated.squared_error,
    calibrated.loss / calibrated.weight as log_loss,
    calibrated.squared_error / calibrated.weight as brier,
    calibrated.miscalibration / calibrated.weight as ece,
    rankings.roc_auc,
    rankings.average_precision,
    rankings.positive_variance,
    rankings.negative_variance,
    rankings.positive_rows,
    rankings.negative_rows,
    tops.top_k,
    tops.hits as top_hits,
    tops.weight as top_weight,
    tops.row_count as top_rows
from calibrated
left join {{ ref('classwatch', 'kernel_rankings') }} as rankings
    on calibrated.matrix_id = rankings.matrix_id and calibrated.curve = rankings.curve
full join tops on calibrated.matrix_id = tops.matrix_id and calibrated.curve = tops.curve
