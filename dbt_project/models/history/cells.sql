{{ replaces('changed_days') }}

with written as (
    select * from {{ ref('classwatch', 'changed_cells') }}
),

spellings as (
    select * from {{ lookup('spellings') }}
),

relabelled as (
    select
        written.*,
        truth.class_id is not null as is_labeled,
        truth.class_id as true_class,
        prediction.class_id as predicted_class
    from written
    left join spellings as truth on {{ spelled('written', 'true', 'truth') }}
    left join spellings as prediction on {{ spelled('written', 'predicted', 'prediction') }}
    where not written.is_multilabel

    {% if holds('multilabel') %}
        -- Each member of a true set is a hit or a miss.
        union all
        select
            written.*,
            true as is_labeled,
            truth.class_id as true_class,
            prediction.class_id as predicted_class
        from written
        inner join spellings as truth on {{ spelled('written', 'true', 'truth') }}
        left join spellings as prediction
            on {{ spelled('written', 'predicted', 'prediction') }} and truth.class_id = prediction.class_id
        where written.is_multilabel and truth.class_id is not null

        -- Each other member of a predicted set is a false positive, or waits for its label.
        union all
        select
            written.*,
            true_sets.written is not null as is_labeled,
            truth.class_id as true_class,
            prediction.class_id as predicted_class
        from written
        inner join spellings as prediction on {{ spelled('written', 'predicted', 'prediction') }}
        left join spellings as true_sets on {{ spelled('written', 'true', 'true_sets') }} and true_sets.class_id is null
        left join spellings as truth
            on {{ spelled('written', 'true', 'truth') }} and prediction.class_id = truth.class_id
        where written.is_multilabel and prediction.class_id is not null and truth.class_id is null
    {% endif %}
)

select
    model_name,
    day,
    day_number,
    series_id,
    is_labeled,
    true_class,
    predicted_class,
    {{ pooled_cell_sums() }}
from relabelled
group by model_name, day, day_number, series_id, is_labeled, true_class, predicted_class
