-- Each posting has one row, with the title, the status and the salary of its latest load.

with latest as (

    select
        payload ->> 'id' as posting_id,
        arg_max(payload, loaded_at) as payload
    from {{ source('careers', 'bylines_postings') }}
    group by posting_id

)

select latest.posting_id
from latest
left join {{ ref('stg_careers__bylines') }} as staged
    on
        latest.posting_id = staged.posting_id
        and (latest.payload ->> 'title') = staged.title
        and ((latest.payload ->> 'status') = 'open') = staged.is_open
        and cast(latest.payload ->> '$.salary.max' as integer) is not distinct from staged.salary_max
group by latest.posting_id
having count(staged.posting_id) != 1
