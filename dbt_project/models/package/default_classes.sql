{{ replaces(none) }}

with known as (
    select * from {{ as_last_built(this.identifier, {'class_id': 'integer', 'label': 'text'}) }}
)

select
    cast((select count(*) from known) + row_number() over (order by labels.label) as integer) as class_id,
    labels.label
from {{ ref('classwatch', 'package_labels') }} as labels
where labels.label not in (select known.label from known)
group by labels.label
