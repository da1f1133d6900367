with texts as (
    select sides.side, if(sides.side = 'true', true_label, predicted_label) as text, sum(row_count) as row_count
    from {{ raw }}, (values ('true'), ('predicted')) as sides (side)
    where segment_name = '*'
    group by all
)

select side, written, sum(row_count) as row_count
from (
    {% if is_multilabel %}
        select side, unnest(labels) as written, row_count from texts inner join label_sets using (text)
    {% else %}
        select side, text as written, row_count from texts
    {% endif %}
)
where written is not null
group by all
order by row_count desc, written
limit {{ most }}
