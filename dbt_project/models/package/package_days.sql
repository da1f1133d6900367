{{ config(materialized='table') }}

-- Every day that has been counted, by this build or an earlier one.
{% set columns = 'model_name, day, fingerprint, rows_read, rows_duplicate, rows_rejected' %}
{% set changed = '(select model_name, day from ' ~ ref('classwatch', 'default_changed_days') ~ ')' %}

select
    {{ columns }},
    true as is_changed
from {{ ref('classwatch', 'package_log_days') }}
where (model_name, day) in {{ changed }}
union all
select
    {{ columns }},
    false as is_changed
from {{ built_days() }}
where (model_name, day) not in {{ changed }}
