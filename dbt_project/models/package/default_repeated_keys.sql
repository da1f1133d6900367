{{ config(materialized='table') }}

select row_key
from {{ ref('classwatch', 'default_log_rows') }}
where row_key is not null
group by row_key
having count(*) > 1
