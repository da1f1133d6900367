with cells as (
    select
        text,
        trimmed,
        regexp_matches(trimmed, '(?s)^(\[.*\]|\{.*\}|\(\s*([''"\d].*)?\)|set\(\))$') as is_list
    from (select text, trim(text, e' \t\n\r') as trimmed from ({{ texts }}))
    where not {{ is_blank }}
)

select
    text,
    is_list,
    case
        {% if separator %}
            when not is_list then string_split(trimmed, {{ separator }})
        {% else %}
            when not is_list then case when not contains(trimmed, ',') then regexp_split_to_array(trimmed, '[|;]') end
        {% endif %}
        when trimmed = 'set()' then []
        when trimmed[1] = '[' and json_valid(trimmed) then from_json(trimmed, '["varchar"]')
        -- NumPy prints its arrays without commas.
        when regexp_full_match(trimmed, '\[[-\d.\s]+\]') then regexp_extract_all(trimmed, '-?\d+(\.\d+)?')
        else
            try_cast(
                '['
                || regexp_replace(
                    regexp_replace(trimmed[2:-2], 'np\.\w+\(([^()]*)\)', '\1', 'g'), '([''"])\s+([''"])', '\1, \2', 'g'
                )
                || ']' as varchar[]
            )
    end as labels
from cells
