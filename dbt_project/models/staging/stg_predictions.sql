{% set texts = ['predicted_label', 'true_label'] + log_columns('segment') + log_columns('ranked') %}
{% set numbers = ['weight', 'loss'] + log_columns('measure') + log_columns('score') %}
{% set latest_first %}
    partition by model_name, day, model_version, prediction_id
    order by
        instant desc nulls last,
        predicted_at desc,
        case when trim(true_label) <> '' then 0 else 1 end,
        {{ by_code_point(texts | join(' ' ~ by_code_point('') ~ ' desc nulls last, ')) }} desc nulls last,
        {{ numbers | join(' desc nulls last, ') }} desc nulls last
{% endset %}
{% set prediction = without_zero_fraction("coalesce(trim(predicted_label), '')") %}

-- Ranking is slow, so only rows whose key is known to repeat go through it.
with single as (
    select
        logged.*,
        case when logged.rejection is null then 'counted' else 'rejected' end as status
    from {{ lookup('log_rows', 'logs') }} as logged
    {% if holds('repeats') %}
        left join {{ lookup('repeated_keys', 'logs') }} as repeats on logged.row_key = repeats.row_key
        where repeats.row_key is null
    {% endif %}
),

{% if holds('repeats') %}
    repeated as (
        select
            logged.*,
            case
                when row_number() over ({{ latest_first }}) = 1 then 'counted'
                when first_value({{ prediction }}) over ({{ latest_first }}) = {{ prediction }} then 'duplicate'
                else 'conflicting'
            end as status
        from {{ lookup('log_rows', 'logs') }} as logged
        where logged.row_key in (select repeats.row_key from {{ lookup('repeated_keys', 'logs') }} as repeats)
    ),
{% endif %}

predictions as (
    select * from single
    {% if holds('repeats') %}
        union all
        select * from repeated
    {% endif %}
)

select
    predictions.model_name,
    predictions.day,
    predictions.predicted_at,
    predictions.prediction_id,
    predictions.model_version,
    predictions.predicted_label,
    {{ 'coalesce(labels.weight, predictions.weight)' if holds('late_labels') else 'predictions.weight' }} as weight,
    predictions.loss,
    {% for column in log_columns('segment') + log_columns('measure') + log_columns('extra') %}
        predictions.{{ column }},
    {% endfor %}
    {% for column in log_columns('score') + log_columns('ranked') %}
        predictions.{{ column }},
    {% endfor %}
    {% if not is_package() %}
        predictions.score_role,
        predictions.score_count,
        predictions.score_fault,
    {% endif %}
    predictions.status,
    {{ 'coalesce(labels.true_label, predictions.true_label)' if holds('late_labels') else 'predictions.true_label' }}
        as true_label
from predictions
{% if holds('late_labels') %}
    left join {{ ref('classwatch', 'stg_labels') }} as labels
        on
            predictions.model_name = labels.model_name
            and predictions.day = labels.day
            and predictions.prediction_id = labels.prediction_id
{% endif %}
