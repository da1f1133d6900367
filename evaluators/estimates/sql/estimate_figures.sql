-- Each figure with the variance that chance gives it. `label` is '*' for an average.
create temp table figures as
with scored as (
    select matrix_id, average, '*' as label, precision, recall, f1, f1_lower, f1_upper, null as tp, null as fp, null as fn
    from kernel_slice_averages
    union all
    select
        matrix_id,
        null,
        label,
        precision,
        recall,
        f1,
        {{ f1_bound('jaccard', 'effective_rows', '-') }},
        {{ f1_bound('jaccard', 'effective_rows', '+') }},
        tp,
        fp,
        fn
    from kernel_class_metrics
    inner join classes using (class_id)
    where is_observed
)

select
    scored.* exclude (matrix_id, f1_lower, f1_upper),
    coalesce(average, '') || ':' || label as figure,
    -- Where all misses grow by a share, so does what any F1 lacks.
    if(totals.weight_squared > 0, coalesce(((f1_upper - f1_lower) / 3.92) ** 2, 0), 0)
    + (if(average in ('micro', 'weighted'), shared_by_rows, shared_by_classes) * least(1 - f1, f1)) ** 2 as variance,
    matrices.day_number as window_id,
    matrices.series_id,
    model_version,
    segment_name,
    segment_value,
    is_pooled,
    totals.label_coverage,
    totals.blind_share,
    totals.unbacked_share
from scored
inner join kernel_matrices as matrices using (matrix_id)
inner join row_totals as totals using (series_id, day_number)
where level = 0;
