{{ config(materialized='view') }}

-- A multi-label row's scores depend only on its numbers of hits, false positives and misses.
with written as (
    select * from {{ ref('classwatch', 'changed_cells') }}
    where is_multilabel and level = 0
),

spellings as (
    select * from {{ lookup('spellings') }}
    where level = 0
),

sizes as (
    select
        model_name,
        written,
        level,
        count(class_id) as size
    from spellings
    group by model_name, written, level
),

shared as (
    select
        pairs.model_name,
        pairs.true_label,
        pairs.predicted_label,
        count(*) as size
    from (
        select distinct
            model_name,
            level,
            true_label,
            predicted_label
        from written
    ) as pairs
    inner join spellings as truth on {{ spelled('pairs', 'true', 'truth') }}
    inner join spellings as prediction
        on {{ spelled('pairs', 'predicted', 'prediction') }} and truth.class_id = prediction.class_id
    group by pairs.model_name, pairs.true_label, pairs.predicted_label
),

outcomes as (
    select
        written.*,
        truth.size is not null as is_labeled,
        coalesce(shared.size, 0) as tp,
        coalesce(prediction.size, 0) - coalesce(shared.size, 0) as fp,
        coalesce(truth.size, 0) - coalesce(shared.size, 0) as fn
    from written
    left join sizes as truth on {{ spelled('written', 'true', 'truth') }}
    left join sizes as prediction on {{ spelled('written', 'predicted', 'prediction') }}
    left join shared
        on
            written.model_name = shared.model_name
            and written.true_label = shared.true_label
            and written.predicted_label = shared.predicted_label
)

select
    model_name,
    day,
    day_number,
    series_id,
    is_labeled,
    tp,
    fp,
    fn,
    {{ precision_of('tp', 'fp') }} as precision,
    {{ recall_of('tp', 'fn') }} as recall,
    {{ f1_of('tp', 'fp', 'fn') }} as f1,
    sum(row_count) as row_count,
    sum(case when is_labeled then weight else 0 end) as weight,
    sum(case when is_labeled then weight_squared else 0 end) as weight_squared
from outcomes
group by model_name, day, day_number, series_id, is_labeled, tp, fp, fn
