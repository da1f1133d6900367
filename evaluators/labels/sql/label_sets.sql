with cells as (
    select
        text,
        trimmed,
        regexp_matches(trimmed, '(?s)^(\[.*\]|\{.*\}|\(\s*([''"\d].*)?\)|set\(\))$') as is_list
    from (select text, trim(text, e' \t\n\r') as trimmed from ({{ texts }}))
    where not {{ is_blank }}
),

lists as (
    select
        text,
        is_list,
        case
            when regexp_matches(trimmed, {{ object_pattern }}) then null
            {% if separator %}
                when not is_list then string_split(trimmed, {{ separator }})
            {% else %}
                when not is_list then case when not contains(trimmed, ',') then regexp_split_to_array(trimmed, '[|;]') end
            {% endif %}
            when trimmed = 'set()' then []
            when trimmed[1] = '[' and json_valid(trimmed) then from_json(trimmed, '["varchar"]')
            -- NumPy prints its arrays without commas.
            when regexp_full_match(trimmed, '\[([-\d.\s]|True|False)+\]')
                then regexp_extract_all(trimmed, '-?\d+(\.\d+)?|True|False')
            else
                try_cast(
                    '['
                    || regexp_replace(
                        regexp_replace(trimmed[2:-2], 'np\.\w+\(([^()]*)\)', '\1', 'g'),
                        '([''"])\s+([''"])', '\1, \2', 'g'
                    )
                    || ']' as varchar[]
                )
        end as labels
    from cells
),

flagged as (
    select
        *,
        len(labels) > 1
        and regexp_full_match(lower(array_to_string(labels, '|')) || '|', '(\s*([01](\.0*)?|true|false)\s*\|)+') as is_binary
    from lists
),

-- [0, 1] could also be the classes 0 and 1. It is, where any other list is no pair of 0 and 1.
widths as (
    select
        *,
        case
            when is_binary and (len(labels) > 2 or bool_and(is_binary and len(labels) = 2) over ()) then len(labels)
        end as width
    from flagged
)

select
    text,
    is_list,
    width,
    case
        when width is null then labels
        else [cast(place - 1 as varchar) for place in range(1, width + 1) if lower(trim(labels[place]))[1] in ('1', 't')]
    end as labels
from widths
