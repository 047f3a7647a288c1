with source as (

    select * from {{ source('news', 'authors') }}

)

select
    author_id,
    name,
    email,
    joined_at
from source
