{{ replaces('restated_days') }}

-- Calibration is watched on the curve that the model's ece is of, or on all of a multi-label model's.
with watched as (
    select
        calibration.*,
        dense_rank() over (
            partition by calibration.matrix_id
            order by case calibration.curve when matrices.positive_class then 1 when -1 then 2 else 3 end
        ) as preference
    from {{ ref('classwatch', 'kernel_calibration') }} as calibration
    inner join {{ ref('classwatch', 'kernel_matrices') }} as matrices on calibration.matrix_id = matrices.matrix_id
    where matrices.period = 'day'
),

-- A surprise is a positive that was scored up to a half, or a negative that was scored above it.
surprises as (
    select
        matrix_id,
        sum(case when tenth <= 5 then observed else 0 end) as low_observed,
        sum(case when tenth <= 5 then expected else 0 end) as low_expected,
        sum(case when tenth > 5 then weight - observed else 0 end) as high_observed,
        sum(case when tenth > 5 then weight - expected else 0 end) as high_expected,
        {{ ratio('sum(weight_squared)', 'sum(weight)') }} as row_weight
    from watched
    where preference = 1
    group by matrix_id
    having min(tenth) > 0
)

select
    matrices.model_name,
    matrices.period_end,
    matrices.series_id,
    matrices.day_number,
    figures.roc_auc,
    figures.average_precision,
    figures.nominal_rows,
    surprises.low_observed,
    surprises.low_expected,
    surprises.high_observed,
    surprises.high_expected,
    surprises.row_weight
from {{ ref('classwatch', 'kernel_probabilities') }} as figures
inner join {{ ref('classwatch', 'kernel_matrices') }} as matrices on figures.matrix_id = matrices.matrix_id
left join surprises on figures.matrix_id = surprises.matrix_id
where figures.curve = -1 and matrices.period = 'day'
