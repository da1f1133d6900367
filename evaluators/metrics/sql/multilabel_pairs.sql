-- At a taxonomy level, a set of labels becomes the set of their ancestors.
with members as (
    select text, unnest(labels) as written from label_sets
),

class_sets as (
    select members.text, spellings.level, list(distinct spellings.class_id) as classes
    from members
    inner join spellings using (written)
    group by all
),

sets as (
    select
        raw.day,
        raw.row_count,
        raw.weight,
        raw.weight_squared,
        raw.loss,
        slices.series_id,
        slices.level,
        raw.true_label in (select text from label_sets) as is_labeled,
        coalesce(truth.classes, []) as truth,
        coalesce(prediction.classes, []) as prediction
    from {{ raw }} as raw
    inner join slices using (model_version, segment_name, segment_value)
    left join class_sets as truth on raw.true_label = truth.text and slices.level = truth.level
    left join class_sets as prediction on raw.predicted_label = prediction.text and slices.level = prediction.level
)

select * from sets
