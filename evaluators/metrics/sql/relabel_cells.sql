with relabelled as (
    select
        raw.day,
        slices.series_id,
        truth.class_id as true_class,
        prediction.class_id as predicted_class,
        {{ pooled_cell_sums('raw') }}
    from {{ raw }} as raw
    inner join slices using (model_version, segment_name, segment_value)
    left join spellings as truth on raw.true_label = truth.written and slices.level = truth.level
    left join spellings as prediction on raw.predicted_label = prediction.written and slices.level = prediction.level
    group by all
)

select *, true_class is not null as is_labeled
from relabelled
