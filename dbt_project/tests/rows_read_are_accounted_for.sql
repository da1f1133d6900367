{{ config(tags=['nightly']) }}

-- Rows read are counted before relabelling, and rows evaluated after it.
select
    volume.model_name,
    volume.day
from {{ ref('classwatch', 'fct_volume') }} as volume
where
    volume.rows_read
    <> volume.rows_evaluated + volume.rows_unlabeled + volume.rows_duplicate + volume.rows_rejected
    {% if not is_package() %}
        and volume.model_name not in (
            select marks.model_name from {{ source('state', 'marks') }} as marks
            where marks.step = 'relabel' and not marks.is_done
        )
    {% endif %}
