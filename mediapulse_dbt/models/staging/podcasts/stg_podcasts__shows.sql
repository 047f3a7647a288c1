with source as (

    select * from {{ source('podcasts', 'shows') }}

)

select
    show_id,
    show_name,
    host_name,
    category,
    launched_at
from source
