{{ config(materialized='table') }}

{% set keys = ['status', 'model_version', 'true_label', 'predicted_label'] + log_columns('segment') %}

with cells as (
    select
        *,
        -- The last digits of a sum of weights depend on the order of its rows.
        concat({{ keys | join(", '|', ") }}, '|', row_count, '|', cast(weight as real)) as spelled_out
    from {{ ref('classwatch', 'int_counted_cells') }}
)

select
    model_name,
    day,
    md5(concat({{ quoted(segment_slots().values() | join('|')) }}, string_agg(spelled_out, '/' order by spelled_out)))
        as fingerprint,
    cast(sum(row_count) as bigint) as rows_read,
    cast(sum(case when status in ('duplicate', 'conflicting') then row_count else 0 end) as bigint) as rows_duplicate,
    cast(sum(case when status = 'rejected' then row_count else 0 end) as bigint) as rows_rejected
from cells
group by model_name, day
