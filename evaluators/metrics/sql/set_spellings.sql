-- At a taxonomy level, a set of labels becomes the set of their ancestors.
select distinct members.model_name, sets.text as written, members.level, members.class_id
from (select text, unnest(labels) as written from label_sets) as sets
inner join ({{ members }}) as members using (written)
union all
select {{ model_name }}, text, cast(level as integer), null
from label_sets, range({{ depth + 1 }}) as levels (level)
